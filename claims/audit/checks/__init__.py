"""What a finding states, and how that is checked against its evidence. Nothing here searches."""
