"""What a judge is sent for a scorecard, and how its card is read and written."""
