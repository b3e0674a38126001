"""Back ends that run a network: ONNX Runtime on CPUs, torch on GPUs."""
