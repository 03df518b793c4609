"""Speed, memory and accuracy, run by `./run bench`."""
