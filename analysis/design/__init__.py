"""Who compares which texts: balanced designs, planning and adaptive pairs."""
