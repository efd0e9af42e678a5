"""Timing on the CPU: the workloads, the engines that run them, the machine's floor and the results."""
