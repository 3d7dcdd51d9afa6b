-- The least that dropload needs. Run it once in the database, as its Entra administrator:
--   sqlcmd -G -S <SQL_HOST> -d <SQL_DATABASE> -v identity=<APP_NAME> -i infra/grant.sql
IF USER_ID(N'$(identity)') IS NULL
    CREATE USER [$(identity)] FROM EXTERNAL PROVIDER;

-- A table's history is a view.
GRANT CREATE TABLE, CREATE VIEW TO [$(identity)];
-- ALTER creates and widens tables. VIEW DEFINITION shows the defaults of your own tables' columns.
GRANT SELECT, INSERT, UPDATE, DELETE, ALTER, VIEW DEFINITION ON SCHEMA::dbo TO [$(identity)];

-- For a feed with table = "finance.budget", create the schema and grant the same on it.
