# Turns Markdown tables into lists, which fit a man page of any width.
!/^\|/ { rows = 0; print; next }
{
	gsub(/\\\|/, "\001")
	count = split($0, cell, / *\| */)
	if (++rows == 1) for (i = 2; i < count; i++) heading[i] = cell[i]
	if (rows <= 2) next
	line = "- " cell[2]
	for (i = 3; i < count; i++) if (cell[i] != "") line = line (count > 4 ? "  \n  " heading[i] : "") ": " cell[i]
	gsub(/\001/, "|", line)
	print line
}
