"""The built-in model: llama.cpp in a child process, so that no server is needed."""
