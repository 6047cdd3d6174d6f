"""The small edits that make slips and mend them."""
