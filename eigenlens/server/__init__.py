"""What serves the page: the app, who may reach it, uploads and jobs."""
