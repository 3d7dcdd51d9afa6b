"""A feed's deliveries in the order of their ranks, and the versions of rows that follow from them. No I/O."""
