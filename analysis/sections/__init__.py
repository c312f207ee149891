"""The sections of a study's report: a file each, in the folder named after its statistic's."""
