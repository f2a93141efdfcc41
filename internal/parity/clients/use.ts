import type { components } from "./gadget.js";

type Gadget = components["schemas"]["com.example.v1.Gadget"];
type Spec = Gadget["spec"];

export const good: Gadget = {
  apiVersion: "example.com/v1",
  kind: "Gadget",
  metadata: { name: "a" },
  spec: { image: "a", replicas: 1, mode: "a:b", limit: null, ports: [80, "http"], zones: { a: { max: 1, surge: "25%" } }, extra: { a: [1] } },
};

// @ts-expect-error The enum has no such value.
export const mode: Spec["mode"] = "MERGE";
// @ts-expect-error A port is a number or a string.
export const ports: Spec["ports"] = [true];
// @ts-expect-error The limit is typed.
export const limit: Spec["limit"] = { max: "1" };
