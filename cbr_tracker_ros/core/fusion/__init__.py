"""The parts that only the fused tracker uses."""
