param name string
param location string
param databaseName string
param administratorId string

resource server 'Microsoft.Sql/servers@2021-11-01' = {
  name: name
  location: location
  properties: {
    minimalTlsVersion: '1.2'
    administrators: {
      administratorType: 'ActiveDirectory'
      azureADOnlyAuthentication: true
      login: 'dropload-administrator'
      sid: administratorId
      tenantId: tenant().tenantId
    }
  }

  // Flex Consumption has no fixed outbound addresses. Signing in still takes an Entra identity.
  resource azureServices 'firewallRules' = {
    name: 'AllowAllWindowsAzureIps'
    properties: { startIpAddress: '0.0.0.0', endIpAddress: '0.0.0.0' }
  }

  resource database 'databases' = {
    name: databaseName
    location: location
    sku: { name: 'GP_S_Gen5', tier: 'GeneralPurpose', family: 'Gen5', capacity: 2 }
    properties: { autoPauseDelay: 15, minCapacity: json('0.5') }
  }
}

output host string = server.properties.fullyQualifiedDomainName
