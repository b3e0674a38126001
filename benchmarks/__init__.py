"""Scripts that measure the shipped models. Run each as `python -m benchmarks.<name>`."""
