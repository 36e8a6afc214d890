"""The 2048 guide on trial: an experiment and a verdict for each claim.

trial <- claims <- judges <- verdicts, held <- orders <- positions
"""
