package marker_test

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The tests insert markers into a copy of this file. Each field of WidgetSpec has a
// named type, and each field X that items: markers are tested on has a list XList.

type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WidgetSpec   `json:"spec"`
	Status WidgetStatus `json:"status"`
}

type WidgetSpec struct {
	Text        Text        `json:"Text,omitzero"`
	TextList    TextList    `json:"TextList,omitzero"`
	Number      Number      `json:"Number,omitzero"`
	NumberList  NumberList  `json:"NumberList,omitzero"`
	Strings     Strings     `json:"Strings,omitzero"`
	StringsList StringsList `json:"StringsList,omitzero"`
	Map         Map         `json:"Map,omitzero"`
	MapList     MapList     `json:"MapList,omitzero"`
	Object      Object      `json:"Object,omitzero"`
	ObjectList  ObjectList  `json:"ObjectList,omitzero"`
	Any         Any         `json:"Any,omitzero"`
	AnyList     AnyList     `json:"AnyList,omitzero"`
	Counter     Counter     `json:"Counter,omitzero"`
	Mandatory   string      `json:"Mandatory"`
}

type WidgetStatus struct {
	Replicas int32  `json:"replicas,omitempty"`
	Selector string `json:"selector,omitempty"`
}

type Text string

const (
	TextSlow Text = "Slow"
	TextFast Text = "Fast"
	// +k8s:enumExclude
	TextExcluded Text = "Excluded"
)

type Object struct {
	Key   string  `json:"key"`
	Left  *string `json:"left,omitempty"`
	Right *string `json:"right,omitempty"`
}

type TextList []Text

type Number int64

// Counter is in no list, where transition rules are invalid.
type Counter int64

type NumberList []Number

type Strings []string

type StringsList []Strings

type Map map[string]string

type MapList []Map

type ObjectList []Object

type Any any

type AnyList []Any
