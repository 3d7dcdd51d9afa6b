// Deployed by azure.yaml's postdeploy hook: the key below exists only once the code runs.
param appName string
param storageName string
param location string = resourceGroup().location

resource storage 'Microsoft.Storage/storageAccounts@2023-05-01' existing = {
  name: storageName
}

resource app 'Microsoft.Web/sites@2023-12-01' existing = {
  name: appName
}

resource topic 'Microsoft.EventGrid/systemTopics@2022-06-15' = {
  name: appName
  location: location
  properties: { source: storage.id, topicType: 'Microsoft.Storage.StorageAccounts' }

  resource landed 'eventSubscriptions' = {
    name: 'landed'
    properties: {
      filter: {
        includedEventTypes: ['Microsoft.Storage.BlobCreated']
        subjectBeginsWith: '/blobServices/default/containers/landing/blobs/'
      }
      destination: {
        endpointType: 'WebHook'
        properties: {
          endpointUrl: 'https://${app.properties.defaultHostName}/runtime/webhooks/blobs?functionName=Host.Functions.load_blob&code=${listKeys('${app.id}/host/default', '2023-12-01').systemKeys.blobs_extension}'
        }
      }
    }
  }
}
