# Splits a line of the CSV that the tools write into fields[1..n], and returns n.
function split_csv(line, fields,    count, quoted) {
    if (index(line, "\"") == 0)
        return split(line, fields, ",")
    split("", fields)
    for (line = line ","; line != ""; line = substr(line, RLENGTH + 1)) {
        quoted = match(line, /^"([^"]|"")*",/)
        if (!quoted)
            match(line, /^[^,]*,/)
        fields[++count] = substr(line, 1 + quoted, RLENGTH - 1 - 2 * quoted)
        if (quoted)
            gsub(/""/, "\"", fields[count])
    }
    return count
}

function quote_csv(text) {
    gsub(/"/, "\"\"", text)
    return "\"" text "\""
}
