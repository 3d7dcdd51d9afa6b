targetScope = 'subscription'

@minLength(1)
@maxLength(40)
param environmentName string
param location string

@description('Who deploys. They administer a new SQL server, and may use the containers and the queue.')
param principalId string

@description('The host name of an existing Azure SQL server. Empty makes a new serverless database.')
param existingSqlServer string = ''
param sqlDatabase string = 'dropload'

@description('Who is told of held, failed and late files. Empty leaves the alerts in the portal.')
param alertEmail string = ''

var suffix = uniqueString(subscription().id, environmentName, location)

resource group 'Microsoft.Resources/resourceGroups@2024-03-01' = {
  name: 'rg-${environmentName}'
  location: location
  tags: { 'azd-env-name': environmentName }
}

module storage 'storage.bicep' = {
  name: 'storage'
  scope: group
  params: { name: 'dropload${suffix}', location: location, principalId: principalId }
}

module monitoring 'monitoring.bicep' = {
  name: 'monitoring'
  scope: group
  params: { name: 'dropload-${suffix}', location: location, alertEmail: alertEmail }
}

module sql 'sql.bicep' = if (empty(existingSqlServer)) {
  name: 'sql'
  scope: group
  params: { name: 'dropload-${suffix}', location: location, databaseName: sqlDatabase, administratorId: principalId }
}

var sqlHost = sql.?outputs.host ?? existingSqlServer

module app 'app.bicep' = {
  name: 'app'
  scope: group
  params: {
    name: 'dropload-${suffix}'
    location: location
    storageName: storage.outputs.name
    insightsName: monitoring.outputs.name
    database: 'Server=tcp:${sqlHost},1433;Database=${sqlDatabase};Encrypt=True;Authentication=Active Directory Managed Identity'
  }
}

output AZURE_RESOURCE_GROUP string = group.name
output AZURE_STORAGE_ACCOUNT_URL string = storage.outputs.blobUrl
output APP_NAME string = app.outputs.name
output STORAGE_NAME string = storage.outputs.name
output SQL_HOST string = sqlHost
output SQL_DATABASE string = sqlDatabase
