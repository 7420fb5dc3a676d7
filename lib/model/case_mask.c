/* Masks the texts of a case. Its contents are files, which the caller must mask. */
#include "model/case.h"

static void mask_input_text(char **text, void *mask) {
    mask_text(mask, MASK_INPUT, text);
}

static void mask_input_texts(GPtrArray *texts, Mask *mask) {
    for (guint i = 0; i < texts->len; i++)
        mask_input_text((char **)&texts->pdata[i], mask);
}

void case_mask_failure(Failure *failure, Mask *mask) {
    if (!failure)
        return;
    char **texts[] = {&failure->title, &failure->detail, &failure->errors, &failure->output};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        mask_text(mask, MASK_OUTPUT, texts[i]);
    mask_input_texts(failure->tests, mask);
    FOR_EACH (Frame, frame, failure->frames)
        record_each_text(&frame_schema, frame, mask_input_text, mask);
}

void case_mask(Case *test_case, Mask *mask) {
    g_autoptr(GPtrArray) typed = strings_new();
    strings_add_all(typed, test_case->argv);
    mask_arguments(mask, test_case->argv);
    FOR_EACH (const char, argument, typed)
        if (strcmp(argument, test_case->argv->pdata[argument_index]) != 0)
            g_ptr_array_add(test_case->stand_ins, g_strdup_printf("argument %u", argument_index));
    g_autoptr(GPtrArray) given = g_steal_pointer(&test_case->variables);
    test_case->variables = strings_new();
    mask_variables(mask, given, test_case->variables, test_case->withheld);
    FOR_EACH (Input, input, test_case->inputs) {
        mask_input_text(&input->path, mask);
        mask_input_text(&input->target, mask);
        mask_input_texts(input->entries, mask);
    }
    char **names[] = {&test_case->stdin_path, &test_case->last_input, &test_case->expected_name,
                      &test_case->refusal};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        mask_input_text(names[i], mask);
    mask_input_texts(test_case->gaps, mask);
    mask_input_texts(test_case->stand_ins, mask);
    FOR_EACH (Turn, turn, test_case->dialogue)
        mask_text(mask, MASK_OUTPUT, &turn->prompt);
    for (guint i = 0; test_case->network && i < test_case->network->lookups->len; i++)
        mask_input_text(&((Lookup *)test_case->network->lookups->pdata[i])->name, mask);
    mask_text(mask, MASK_OUTPUT, &test_case->printed);
    case_mask_failure(test_case->failure, mask);
}

char *case_describe_stand_ins(const Case *test_case) {
    g_autofree char **places = strings_as_vector(test_case->stand_ins);
    g_autofree char *list = g_strjoinv(", ", places);
    return *list ? g_strdup_printf("a credential has a stand-in in %s, and the fault may depend on "
                                   "the real value",
                                   list)
                 : NULL;
}
