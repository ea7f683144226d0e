"""What a `data_root` stores: its layout, the journal, and its synchronization with S3."""
