"""Users' own things: their files, agents, scenarios, programs and Gymnasium environments."""
