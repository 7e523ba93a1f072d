"""What runs any experiment: options, jobs, the training cache, executors, result files and reports."""
