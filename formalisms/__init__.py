"""What a structure is: its data, file formats, validity and metrics."""
