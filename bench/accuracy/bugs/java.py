from model import Bug, Edit, Program, sources

MAIN = "src/ledger/Main.java"
BOOK = "src/ledger/Ledger.java"
TEST = "test/ledger/LedgerTest.java"

LEDGER = Program(sources("ledger"), f"javac -d out {MAIN} {BOOK} {TEST}",
                 "java -ea -cp out ledger.Main", (
    Edit(MAIN, '"skipping "', '"ledger: unknown entry: "'),
    Edit(BOOK, "Balances in cents", "The balances in cents"),
    Edit(MAIN, "        ledger.print();",
         '        ledger.print();\n        System.out.println("total " + ledger.total());'),
    Edit(BOOK, 'account + " " + cents', 'account + ": " + cents'),
    Edit(MAIN, "public class Main {", "/** Posts a journal. */\npublic class Main {"),
    Edit(BOOK, "    public long total(", "    /** Of all accounts. */\n    public long total("),
))
UNKNOWN_ACCOUNT = Bug(LEDGER, Edit(BOOK, ".get(account)", ".getOrDefault(account, 0L)"),
                      "NullPointerException", "show.txt",
                      {"show.txt": b"deposit cash 5\nshow bank\n"})
BLANK_LINE = Bug(LEDGER, Edit(MAIN, '(" ");\n        String account', '(" ");\n'
                              "        if (words.length < 2)\n            return;\n"
                              "        String account"),
                 "ArrayIndexOutOfBoundsException", "blank.txt",
                 {"blank.txt": b"deposit cash 5\n\ndeposit bank 7\n"})
LOST_CENT = Bug(LEDGER, Edit(BOOK, "(right, all / 2)", "(right, all - all / 2)"), "AssertionError",
                "odd.txt", {"odd.txt": b"deposit cash 101\nshare cash rent food\n"})
DECIMAL_AMOUNT = Bug(LEDGER, Edit(MAIN, "        return Long.", """\
        if (!word.matches("-?[0-9]+")) {
            System.err.println("ledger: not an amount: " + word);
            System.exit(1);
        }
        return Long."""), "NumberFormatException", "decimal.txt",
                     {"decimal.txt": b"deposit cash 1.50\n"}, "handled")
# The bug is in the test, and not in the program.
WRONG_EXPECTATION = Bug(LEDGER, Edit(TEST, "), 350)", "), 300)"), "AssertionError")
