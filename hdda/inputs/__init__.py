"""The one check between a user's arguments and the arrays that the statistics take."""
