import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.ToNumberPolicy;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.openapitools.client.model.ComExampleV1Gadget;
import org.openapitools.client.model.ComExampleV1GadgetSpecLimit;

/** Reads a Gadget into the generated model, and writes it again. */
public class RoundTrip {
  public static void main(String[] args) {
    Gson gson = new GsonBuilder().setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE).create();
    ComExampleV1Gadget gadget =
        gson.fromJson(new InputStreamReader(System.in, StandardCharsets.UTF_8), ComExampleV1Gadget.class);
    ComExampleV1GadgetSpecLimit limit = gadget.getSpec().getLimit();
    limit.setMax(limit.getMax() + 1);
    System.out.println(gson.toJson(gadget));
  }
}
