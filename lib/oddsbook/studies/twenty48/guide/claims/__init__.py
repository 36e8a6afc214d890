"""The guide's claims in our words, each with its experiment, by the part that makes them."""

from oddsbook.studies.twenty48.guide.claims import advanced, basics, recovery

CLAIMS = dict(
    sorted((claim.number, claim) for part in (basics, advanced, recovery) for claim in part.CLAIMS)
)
# With those that are measured for the notebook's figures, and have no say in a verdict.
CHECKS = {name: check for claim in CLAIMS.values() for name, check in claim.checks.items()}
CHECKS |= basics.SHOWN | recovery.SHOWN
