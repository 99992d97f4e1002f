"""Reads Kubernetes manifests, Kustomize overlays and Helm charts into workloads."""
