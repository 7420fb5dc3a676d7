#include "model/link.h"

DEFINE_RECORD(Link, link, FIELD(Link, path, PATH), FIELD(Link, target, NAME));
