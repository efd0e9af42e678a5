"""What the execution tests share: the exg-run driver, program writers, input draws and NumPy references."""
