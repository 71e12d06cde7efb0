"""Reports: one page, with each figure and each table as a file beside it."""
