/* Tells the elements of a pom.xml that configure tests from those that configure the product. */
#include "lang/frameworks/junit.h"
#include "util/xml.h"

enum {
    MAX_ELEMENTS = 10000 /* a larger file is test code throughout */
};

/* An element's bytes run from `start` to `end`, and take in the blanks and comments before it. */
typedef struct Element Element;
struct Element {
    char *name;
    GString *text;
    size_t start;
    size_t children_start;
    size_t children_end;
    size_t end;
    Element *parent;
    GPtrArray *children;
    bool is_test;   /* as a whole */
    bool has_tests; /* in itself or below */
    bool is_paired; /* with an element of the other version */
};

typedef struct {
    const char *bytes;
    size_t size;
    size_t offset;
    GPtrArray *elements; /* in order, so the root is first */
    Element *open;
} Pom;

static void element_free(Element *element) {
    g_free(element->name);
    g_string_free(element->text, TRUE);
    g_ptr_array_unref(element->children);
    g_free(element);
}

static void pom_clear(Pom *pom) {
    g_ptr_array_unref(pom->elements);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pom, pom_clear)

static bool on_start(void *context, const char *name, const char *const *attributes G_GNUC_UNUSED) {
    Pom *pom = context;
    Element *element = g_new(Element, 1);
    *element = (Element){.name = g_strdup(name),
                         .text = g_string_new(NULL),
                         .start = pom->open ? pom->open->children_end : 0,
                         .parent = pom->open,
                         .children = g_ptr_array_new()};
    element->children_start = element->children_end = MIN(pom->offset + 1, pom->size);
    if (pom->open)
        g_ptr_array_add(pom->open->children, element);
    g_ptr_array_add(pom->elements, pom->open = element);
    return pom->elements->len <= MAX_ELEMENTS;
}

static void on_text(void *context, const char *text, size_t size) {
    const Pom *pom = context;
    if (pom->open)
        g_string_append_len(pom->open->text, text, (gssize)size);
}

static void on_end(void *context, const char *name G_GNUC_UNUSED) {
    Pom *pom = context;
    Element *element = pom->open;
    g_strstrip(element->text->str);
    pom->open = element->parent;
    element->end = pom->open ? CLAMP(pom->offset, element->children_end, pom->size) : pom->size;
    if (pom->open)
        pom->open->children_end = element->end;
}

static const char *child_text(const Element *element, const char *name) {
    FOR_EACH (const Element, child, element->children)
        if (strcmp(child->name, name) == 0)
            return child->text->str;
    return "";
}

static bool is_property(const Element *element) {
    return element->parent && strcmp(element->parent->name, "properties") == 0;
}

static bool is_known_as_test(const Element *element) {
    static GRegex *plugin;
    static GRegex *property;
    static GRegex *setting;
    if (strcmp(element->name, "plugin") == 0)
        return text_matches(&plugin, "surefire|failsafe|junit|jacoco",
                            child_text(element, "artifactId"));
    if (strcmp(element->name, "dependency") == 0)
        return strcmp(child_text(element, "scope"), "test") == 0;
    return text_matches(&setting, "\\A(?:test[A-Z]|skipTests\\z)", element->name) ||
           (is_property(element) &&
            text_matches(
                &property,
                "(?:\\A|\\.)(?:test|surefire|failsafe|junit)(?![a-z])|\\A(?:argLine|groups|"
                "excludedGroups|enableAssertions|forkCount|reuseForks|parallel|skipITs)\\z",
                element->name));
}

/* Adds the names in ${...} that the element's own text has. */
static void add_used_properties(const Element *element, GHashTable *names) {
    for (const char *use = element->text->str; (use = strchr(use, '{'));) {
        size_t length = strcspn(++use, "{}");
        g_hash_table_add(names, g_strndup(use, length));
    }
}

static void mark_tests(const Pom *pom) {
    g_autoptr(GHashTable) used_by_tests = table_new(NULL);
    g_autoptr(GHashTable) used_by_code = table_new(NULL);
    FOR_EACH (Element, element, pom->elements) {
        element->is_test = element->parent && is_known_as_test(element);
        bool is_in_test = false;
        for (const Element *outer = element; outer; outer = outer->parent)
            is_in_test |= outer->is_test;
        add_used_properties(element, is_in_test ? used_by_tests : used_by_code);
    }
    for (guint i = pom->elements->len; i-- > 0;) {
        Element *element = pom->elements->pdata[i];
        bool has_only_tests = element->children->len > 0;
        FOR_EACH (const Element, child, element->children) {
            has_only_tests &= child->is_test;
            element->has_tests |= child->has_tests;
        }
        element->is_test |=
            has_only_tests ||
            (is_property(element) && g_hash_table_contains(used_by_tests, element->name) &&
             !g_hash_table_contains(used_by_code, element->name));
        element->has_tests |= element->is_test;
    }
}

static bool pom_read(Pom *pom, GBytes *bytes) {
    pom->bytes = g_bytes_get_data(bytes, &pom->size);
    g_autofree char *problem =
        xml_read(bytes, &(XmlHandler){on_start, on_text, on_end, &pom->offset}, pom);
    if (problem || pom->open || pom->elements->len == 0)
        return false;
    mark_tests(pom);
    return true;
}

typedef struct {
    const Pom *code;
    const Pom *tests;
    GString *text;
} Mix;

static void append(const Mix *mix, const Pom *pom, size_t start, size_t end) {
    g_string_append_len(mix->text, pom->bytes + start, (gssize)(end - start));
}

/* Returns the child of `donor` that is another version of `own`, or NULL. */
static Element *pair(const Element *own, const Element *donor) {
    for (guint i = 0; donor && i < donor->children->len; i++) {
        Element *other = donor->children->pdata[i];
        if (!other->is_paired && strcmp(own->name, other->name) == 0 &&
            strcmp(child_text(own, "artifactId"), child_text(other, "artifactId")) == 0 &&
            strcmp(child_text(own, "id"), child_text(other, "id")) == 0) {
            other->is_paired = true;
            return other;
        }
    }
    return NULL;
}

/* Appends the tests in an element that only the donor has, with the tags and names around them. */
static void append_tests(const Mix *mix, const Element *donor) {
    if (donor->is_test || !donor->has_tests) {
        append(mix, mix->tests, donor->start, donor->end);
        return;
    }
    append(mix, mix->tests, donor->start, donor->children_start);
    FOR_EACH (const Element, child, donor->children)
        if (child->has_tests ||
            word_list_has("groupId artifactId id activation ", child->name, strlen(child->name)))
            append_tests(mix, child);
    append(mix, mix->tests, donor->children_end, donor->end);
}

/* `donor` may be NULL. */
static void append_mixed(const Mix *mix, const Element *own, const Element *donor) {
    if (donor && donor->has_tests && own->children->len == 0 && !own->text->str[0]) {
        append_tests(mix, donor); /* there is no room in <properties/> */
        return;
    }
    append(mix, mix->code, own->start, own->children_start);
    FOR_EACH (const Element, child, own->children) {
        const Element *other = pair(child, donor);
        if (!child->is_test || (other && !other->is_test))
            append_mixed(mix, child, other);
        else if (other)
            append_tests(mix, other);
    }
    for (guint i = 0; donor && i < donor->children->len; i++) {
        const Element *other = donor->children->pdata[i];
        if (other->has_tests && !other->is_paired)
            append_tests(mix, other);
    }
    append(mix, mix->code, own->children_end, own->end);
}

GBytes *maven_pom_mix(GBytes *code, GBytes *tests) {
    g_auto(Pom) own = {.elements = g_ptr_array_new_with_free_func((GDestroyNotify)element_free)};
    g_auto(Pom) donor = {.elements = g_ptr_array_new_with_free_func((GDestroyNotify)element_free)};
    if (!pom_read(&own, code) || (tests && !pom_read(&donor, tests)))
        return NULL;
    Mix mix = {&own, &donor, g_string_new(NULL)};
    append_mixed(&mix, own.elements->pdata[0], tests ? donor.elements->pdata[0] : NULL);
    return g_string_free_to_bytes(mix.text);
}
