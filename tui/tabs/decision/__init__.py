"""The views that the Knight tab and the MDP tab share: solving, learning and comparing."""
