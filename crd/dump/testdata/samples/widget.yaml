apiVersion: example.com/v1
kind: Widget
metadata:
  name: sample
spec:
  image: nginx:latest
  zone: west
