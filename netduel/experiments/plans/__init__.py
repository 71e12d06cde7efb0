"""Campaigns, duels, evaluations and reruns. They only say which runs are wanted."""
