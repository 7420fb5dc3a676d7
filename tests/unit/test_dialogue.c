/* Which answer a prompt gets. */
#include "model/dialogue.h"

static GPtrArray *turns_of(const char *const *prompts) {
    GPtrArray *turns = g_ptr_array_new_with_free_func((GDestroyNotify)turn_free);
    for (; *prompts; prompts++) {
        Turn *turn = turn_new();
        turn->prompt = g_strdup(*prompts);
        g_ptr_array_add(turns, turn);
    }
    return turns;
}

static int ask(Dialogue *dialogue, const char *shown) {
    dialogue_hear(dialogue, shown, strlen(shown));
    int turn = dialogue_choose(dialogue);
    dialogue_take(dialogue, turn);
    return turn;
}

static const char *const menu[] = {
    "Choice: ",       "Enter width: ", "Enter height: ", "Area 12\nChoice: ",
    "Enter radius: ", "Choice: ",      "Enter width: ",  NULL};

/* Whatever is printed before the prompts, and even if they are all replaced, the order holds. */
static void test_order_survives_noise(void) {
    g_autoptr(GPtrArray) turns = turns_of(menu);
    for (int round = 0; round < 500; round++) {
        g_autoptr(Dialogue) dialogue = dialogue_new(turns, ORDER_BY_PROMPT);
        for (int i = 0; menu[i]; i++) {
            g_autofree char *noise =
                g_strdup_printf("\033[1mdebug %x\xff\r\n", (unsigned)g_test_rand_int());
            g_autofree char *shown =
                g_strconcat(g_test_rand_bit() ? noise : "", round % 2 ? menu[i] : "? ",
                            g_test_rand_bit() ? "\n[reading]\n" : "", NULL);
            g_assert_false(dialogue_is_complete(dialogue));
            g_assert_cmpint(ask(dialogue, shown), ==, i);
        }
        g_assert_true(dialogue_is_complete(dialogue));
        g_assert_cmpint(ask(dialogue, round % 2 ? "Choice: " : "? "), ==, DIALOGUE_END);
    }
}

static void test_similar_prompts_swap(void) {
    g_autoptr(GPtrArray) turns = turns_of(menu);
    g_autoptr(Dialogue) dialogue = dialogue_new(turns, ORDER_BY_PROMPT);
    g_assert_cmpint(ask(dialogue, "CHOICE:"), ==, 0);
    g_assert_cmpint(ask(dialogue, "Enter the height: "), ==, 2);
    g_assert_cmpint(ask(dialogue, "Enter the width: "), ==, 1);
    g_assert_cmpint(ask(dialogue, "Choice: "), ==, 3);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/dialogue/noise", test_order_survives_noise);
    g_test_add_func("/dialogue/swap", test_similar_prompts_swap);
    return g_test_run();
}
