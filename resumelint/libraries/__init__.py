"""What libraries do, read from their models."""
