"""Vector drawing in em units (the size of a label's font), rasterised by Agg."""
