-- From here on the script has expressions.  An operator or function that someone had put in the
-- extension's schema could match their argument types better than PostgreSQL's own, and would then
-- run as the installer.  So that schema leaves the path, and our own names are qualified.  Our own
-- functions are called with exactly their argument types, so that no overload can match better.
SET LOCAL search_path = pg_catalog, pg_temp;

