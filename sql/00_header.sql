-- The build joins this script from the files of sql/ and data/catalog/.
\echo Use "CREATE EXTENSION kernelperf" to load this file. \quit

