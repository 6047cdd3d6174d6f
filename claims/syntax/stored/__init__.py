"""Instances and certificates, to and from their JSON form."""
