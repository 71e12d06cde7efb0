"""A duel: defenders against attackers that learn, as a campaign in stages."""
