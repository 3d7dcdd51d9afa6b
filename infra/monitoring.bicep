param name string
param location string
param alertEmail string

var events = 'traces | where message startswith \'{"event": "dropload.\' | extend e = parse_json(message)'
var columns = 'project timestamp, feed = coalesce(tostring(e.feed), "none"), cause = coalesce(tostring(e.cause), tostring(e.event))'
// One alert for a feed and a cause, with the number of its files.
var byFeedAndCause = [
  { name: 'feed', operator: 'Include', values: ['*'] }
  { name: 'cause', operator: 'Include', values: ['*'] }
]
var alerts = [
  {
    name: 'held'
    severity: 2
    query: '${events} | where e.event == "dropload.file" and e.status == "held" | ${columns}'
    dimensions: byFeedAndCause
  }
  {
    name: 'failed'
    severity: 1
    query: '${events} | where e.status == "failed" or e.event == "dropload.bad_message" | ${columns}'
    dimensions: byFeedAndCause
  }
  {
    name: 'late'
    severity: 2
    query: '${events} | where e.event == "dropload.late" or e.event == "dropload.stopped" | ${columns}'
    dimensions: byFeedAndCause
  }
  { name: 'crashing', severity: 1, query: 'requests | where success == false', dimensions: [] }
]

resource workspace 'Microsoft.OperationalInsights/workspaces@2023-09-01' = {
  name: name
  location: location
  properties: { sku: { name: 'PerGB2018' }, retentionInDays: 30 }
}

resource insights 'Microsoft.Insights/components@2020-02-02' = {
  name: name
  location: location
  kind: 'web'
  properties: { Application_Type: 'web', WorkspaceResourceId: workspace.id, DisableLocalAuth: true }
}

resource people 'Microsoft.Insights/actionGroups@2023-01-01' = {
  name: name
  location: 'global'
  properties: {
    groupShortName: 'dropload'
    enabled: true
    emailReceivers: empty(alertEmail) ? [] : [{ name: 'operator', emailAddress: alertEmail }]
  }
}

resource rules 'Microsoft.Insights/scheduledQueryRules@2023-12-01' = [
  for alert in alerts: {
    name: '${name}-${alert.name}'
    location: location
    properties: {
      displayName: 'dropload: ${alert.name}'
      enabled: true
      severity: alert.severity
      scopes: [insights.id]
      evaluationFrequency: 'PT15M'
      windowSize: 'PT15M'
      autoMitigate: false
      skipQueryValidation: true // a new workspace has no tables yet
      criteria: {
        allOf: [
          {
            query: alert.query
            dimensions: alert.dimensions
            timeAggregation: 'Count'
            operator: 'GreaterThan'
            threshold: 0
          }
        ]
      }
      actions: { actionGroups: [people.id] }
    }
  }
]

output name string = insights.name
