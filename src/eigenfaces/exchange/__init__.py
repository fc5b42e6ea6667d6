"""A gallery as a folder of pictures, written by `export` and read by `import`."""
