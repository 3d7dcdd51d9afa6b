name: dropload
services:
  app:
    project: .
    language: python
    host: function
hooks:
  # Event Grid checks the webhook when it subscribes, so the code has to be there first.
  postdeploy:
    posix:
      shell: sh
      run: >-
        az deployment group create --output none --template-file infra/events.bicep
        --subscription "$AZURE_SUBSCRIPTION_ID" --resource-group "$AZURE_RESOURCE_GROUP"
        --parameters appName="$APP_NAME" storageName="$STORAGE_NAME"
    windows:
      shell: pwsh
      run: >-
        az deployment group create --output none --template-file infra/events.bicep
        --subscription $env:AZURE_SUBSCRIPTION_ID --resource-group $env:AZURE_RESOURCE_GROUP
        --parameters appName=$env:APP_NAME storageName=$env:STORAGE_NAME
