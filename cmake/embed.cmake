# Writes the file FROM as the C array SYMBOL into the file TO.
file(READ ${FROM} hex HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
file(WRITE ${TO} "const char ${SYMBOL}[] = {${bytes} 0};\n")
