{ printf "['%s'] = {%s, %s},\n", $1, $2, $3 ? $3 : "NULL" > out }
