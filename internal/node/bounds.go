package node

// Bound is the minimum or the maximum of a number. The zero value is no bound.
type Bound struct {
	Value          float64
	Set, Exclusive bool
}

// NewInclusiveBound returns a bound that accepts value itself.
func NewInclusiveBound(value float64) Bound {
	return Bound{Value: value, Set: true}
}

// TightenMinimum replaces the lower bound b with other if other accepts fewer numbers.
func (b *Bound) TightenMinimum(other Bound) {
	if !b.Set || other.Value > b.Value || (other.Value == b.Value && other.Exclusive) {
		*b = other
	}
}

// TightenMaximum replaces the upper bound b with other if other accepts fewer numbers.
func (b *Bound) TightenMaximum(other Bound) {
	if !b.Set || other.Value < b.Value || (other.Value == b.Value && other.Exclusive) {
		*b = other
	}
}

// SizeRange limits the length of a string, or the number of items or properties. Both
// limits are inclusive.
type SizeRange struct {
	Min, Max       int64
	HasMin, HasMax bool
}

// TightenMinimum raises the lower limit to size, unless it is already higher.
func (r *SizeRange) TightenMinimum(size int64) {
	r.Min = max(r.Min, size)
	r.HasMin = true
}

// TightenMaximum lowers the upper limit to size, unless it is already lower.
func (r *SizeRange) TightenMaximum(size int64) {
	if !r.HasMax || size < r.Max {
		r.Max = size
		r.HasMax = true
	}
}
