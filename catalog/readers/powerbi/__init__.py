"""Power BI: semantic models with their M and DAX, and reports."""
