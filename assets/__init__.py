"""Style sheets, scripts and translations."""
