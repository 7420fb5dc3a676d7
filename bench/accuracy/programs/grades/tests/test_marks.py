import unittest

import marks


class Statistics(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(marks.mean([4, 2]), 3)

    def test_median(self):
        self.assertEqual(marks.median([4, 0, 3]), 3)
