""".NET Aspire hosts, which describe a deployment in C#."""
