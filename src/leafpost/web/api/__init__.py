"""`/api`: the whole of Leafpost, described by OpenAPI. The web app uses nothing else."""
