"""A small town whose couriers get their routes from a job."""
